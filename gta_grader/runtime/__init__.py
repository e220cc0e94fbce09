"""What talks to the outside: the model client, the store, child processes, the browser and the sandbox."""
