"""Label images and volumes with flips."""
