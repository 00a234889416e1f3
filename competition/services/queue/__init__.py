"""Work that waits in the database: leases, jobs and mail."""
