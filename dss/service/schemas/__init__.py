"""The API's query strings and documents, in a module for each module of routes."""
