//! Fixes, dismissals and questions on the pull request.
