"""Language models: settings, keys, the prompt, the request, the reply and the budget."""
