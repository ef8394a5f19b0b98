"""The built-in models and users' own, and the features that they take."""
