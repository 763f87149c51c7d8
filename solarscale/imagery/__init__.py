"""Finding imagery, reading its headers, and mosaicking its pixels onto a grid."""
