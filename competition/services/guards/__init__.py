"""What every act passes through: who is meant, permission, the lock, warnings and the log."""
