"""What the pages draw with: the frame, widgets that are bound to the state, and safe text."""
