"""The command line. Each command is a gRPC client, in a module that is imported on use."""
