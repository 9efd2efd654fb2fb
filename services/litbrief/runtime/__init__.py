"""What all five services stand on: settings, gRPC, identity and telemetry."""
