//! Places, affinity and the routines that show or change settings.
