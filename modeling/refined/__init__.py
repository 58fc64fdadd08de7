"""ReFinED with counterfactual training, alone and combined with the tensor model."""
