"""Small random clusters, dense in scheduling corner cases. A theme and a seed always give the same one."""
