"""Questions put to trained maps: is it real, who moved, which labels look wrong."""
