//! The client against a scripted host.
