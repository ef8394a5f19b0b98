"""How should I split this data, and do I have enough?"""
