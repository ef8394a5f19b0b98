"""The records that are saved, and the findings that follow from them."""
