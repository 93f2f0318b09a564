"""Questions put to trained maps: is it real, what did κ buy, which labels look wrong."""
