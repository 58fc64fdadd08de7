"""A whole project as one zip of JSON Lines and safetensors, which another installation imports."""
