//! The listener behind `monomp profile`.
