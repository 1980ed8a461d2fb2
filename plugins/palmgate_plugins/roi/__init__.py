"""ROI plugins: from a frame to crops in the canonical frame of their trait."""
