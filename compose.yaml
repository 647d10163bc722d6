name: hearth

include:
  - path: deploy/docker-compose.yml
    project_directory: .
