# For a user who may not make networks. All services share one container's loopback, so there is one of each.
x-shared: &shared
  network_mode: service:redis
  volumes: [./hosts:/etc/hosts:ro]

services:
  redis:
    networks: !reset []
    network_mode: none
  postgres:
    <<: *shared
    networks: !reset []
  proxy:
    <<: *shared
    networks: !reset []
  web:
    <<: *shared
    networks: !reset []
    deploy: { replicas: 1 }
  control:
    <<: *shared
    networks: !reset []
  turns:
    <<: *shared
    networks: !reset []
    deploy: { replicas: 1 }
    environment:
      LAZY_HEALTH_PORT: "3003"
