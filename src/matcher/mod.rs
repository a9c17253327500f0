//! Decides, with no model, whether two comments state the same defect.
