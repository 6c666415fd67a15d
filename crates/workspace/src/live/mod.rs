//! The long-lived engine behind the daemon and the language server.
