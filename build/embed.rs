//! Builds the files that the program carries inside itself.

pub fn build() {}
