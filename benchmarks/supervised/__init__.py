"""Does κ give the best supervised map on unseen rows?"""
