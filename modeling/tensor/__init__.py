"""The bilinear tensor model of Primadhanty and Quattoni, and its extension with dense features."""
