"""What a run gives: views, descriptions, sweeps, saved maps and spreadsheets."""
