# Points the workers at real Google Cloud. See docs/deploy.md.
#   docker compose -f docker-compose.yaml -f deploy/compose/google.yaml up --build --wait

# Another project has another volume, so the workflows of emulated resources never meet Google.
name: hawser-google

services:
  emulator: !reset null
  worker:
    # The credentials file is readable only by its owner.
    user: ${HAWSER_USER:?set it to the output of id -u}
    depends_on: !override
      namespace: {condition: service_completed_successfully}
    environment:
      HAWSER_GOOGLE_ENDPOINT: !reset null
      HAWSER_QUOTA: default
      HAWSER_ALLOW_PROJECT: ${HAWSER_ALLOW_PROJECT:?name the projects that the workers may touch, with commas between}
      GOOGLE_APPLICATION_CREDENTIALS: /run/secrets/google
    secrets: [google]

secrets:
  google:
    file: ${GOOGLE_APPLICATION_CREDENTIALS:?name a Google credentials file}
