"""What the drill and the load benchmark are built from: servers, clients, faults and checks."""
