"""The only open port: sign-in, routing to the services, the API page and the web app."""
