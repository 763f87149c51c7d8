"""The interactive map, served on the loopback interface only."""
