"""From any crowd platform's result files to votes. Each platform has a module of its own."""
