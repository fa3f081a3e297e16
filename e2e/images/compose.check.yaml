# Changes to compose.yaml for `npm run images`. Nothing is published, and the check calls from inside.
services:
  proxy:
    ports: !reset []
    networks:
      serving:
        aliases: ["${LAZY_DOMAIN}"]
  web:
    image: localhost/lazy-check-web
  control:
    image: localhost/lazy-check-worker
  turns:
    image: localhost/lazy-check-worker
