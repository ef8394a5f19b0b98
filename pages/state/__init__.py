"""What the dashboard remembers for each visitor. It is plain Python, and never imports Streamlit."""
