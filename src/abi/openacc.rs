//! OpenACC, as on a machine with no accelerator.
