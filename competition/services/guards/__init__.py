"""What every act passes through: permission, the lock, warnings and the log."""
