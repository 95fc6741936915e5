"""Finding a person or a vehicle again, by appearance or by gait."""
