"""What the pages share: the frame, each visitor's workspace, bound widgets and safe text."""
