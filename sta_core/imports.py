"""SciPy, scikit-learn and Matplotlib take seconds to import, so they wait for their first use."""

import threading

one_at_a_time = threading.RLock()
"""Held around those imports. Two threads that enter one package can each find it half made."""
