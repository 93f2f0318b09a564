"""Style sheets and browser modules, served by Dash."""
