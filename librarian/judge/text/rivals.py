"""Well-known things that do one job, so that a project has one of them at a time.

"Tests run with Jest" and "Vitest is the runner" share no word, but they name rivals. The list is a hint to
the judge, never a decision, and tools that it lacks are still seen as changed names.
"""

from librarian.judge.text.stems import stem

# A capital marks a name that is also an everyday word: it counts only when written as a name or as code.
_JOBS = {
    "js tests": "jest vitest mocha jasmine ava karma",
    "browser tests": "cypress playwright selenium puppeteer webdriverio testcafe detox maestro appium",
    "python tests": "pytest unittest Nose",
    "other tests": "rspec minitest junit testng spock kotest xunit nunit mstest phpunit Pest",
    "load tests": "k6 jmeter gatling locust artillery",
    "js packages": "npm yarn pnpm bun npx bunx",
    "python packages": "pip poetry uv pipenv conda pdm Hatch pip-tools setuptools",
    "apple packages": "cocoapods carthage spm swiftpm",
    "bundler": "webpack vite rollup esbuild Parcel turbopack rspack tsup tsdown gulp grunt",
    "compiler": "babel swc gcc clang",
    "js lint": "eslint biome tslint oxlint prettier dprint",
    "python lint": "flake8 ruff pylint Black isort yapf autopep8",
    "python types": "mypy pyright pyre ty pyrefly",
    "build": "maven gradle bazel sbt cmake meson Make Just makefile justfile taskfile",
    "indentation": "tabs spaces",
    "monorepo": "nx turborepo lerna",
    "git hooks": "husky lefthook prek",
    "toolchain": "nvm asdf mise volta fnm pyenv rbenv",
    "language": """python javascript typescript Go golang rust java kotlin scala ruby php elixir swift dart
        c# c++""",
    "js runtime": "Node nodejs node.js deno",
    "ui": "React vue angular svelte Solid Ember jquery preact htmx",
    "site": "next.js nextjs nuxt Remix gatsby astro sveltekit hugo jekyll eleventy",
    "docs": "sphinx mkdocs docusaurus vitepress gitbook mdbook",
    "styles": "tailwind sass scss bootstrap Emotion",
    "state": "redux zustand mobx jotai recoil vuex pinia",
    "dates": "Moment moment.js dayjs day.js luxon date-fns",
    "validation": "zod yup joi valibot pydantic marshmallow",
    "web server": """Express fastify koa hono nestjs django flask fastapi rails sinatra laravel symfony actix
        axum""",
    "app server": "gunicorn uvicorn uwsgi hypercorn puma unicorn tomcat jetty",
    "proxy": "nginx caddy traefik haproxy envoy apache kong",
    "http client": "axios httpx aiohttp urllib3 alamofire urlsession retrofit ktor",
    "orm": "prisma drizzle typeorm sequelize knex sqlalchemy peewee hibernate jooq gorm sqlc diesel sqlx",
    "migrations": "alembic flyway liquibase goose Atlas",
    "database": "postgres mysql mariadb sqlite mongodb dynamodb cockroachdb cassandra oracle",
    "cache": "redis memcached valkey dragonfly",
    "search": "elasticsearch opensearch solr algolia meilisearch typesense",
    "vectors": "pinecone weaviate qdrant milvus chroma chromadb pgvector faiss",
    "warehouse": "snowflake bigquery redshift clickhouse databricks duckdb athena trino",
    "broker": "kafka rabbitmq sqs nats pulsar kinesis activemq redpanda",
    "jobs": "celery rq dramatiq sidekiq resque bullmq arq",
    "workflows": "airflow dagster prefect luigi Temporal",
    "frames": "pandas polars Spark pyspark dask",
    "learning": "pytorch tensorflow jax keras xgboost lightgbm catboost",
    "experiments": "mlflow wandb tensorboard neptune",
    "charts": "tableau looker metabase superset redash",
    "ci": "jenkins circleci travis buildkite teamcity Actions Drone bitrise codemagic",
    "forge": "github gitlab bitbucket gitea forgejo",
    "cloud": "aws gcp azure heroku vercel netlify Render Fly fly.io digitalocean hetzner Railway",
    "cdn": "cloudflare cloudfront fastly akamai",
    "objects": "s3 gcs r2 minio",
    "containers": "docker podman colima orbstack",
    "orchestrator": "kubernetes k8s ecs nomad Swarm eks gke aks fargate",
    "manifests": "helm kustomize",
    "infrastructure": "terraform pulumi opentofu cloudformation cdk ansible Chef Puppet",
    "delivery": "argocd Argo Flux spinnaker",
    "secrets": "Vault doppler sops 1password bitwarden lastpass infisical",
    "metrics": "datadog prometheus grafana Relic honeycomb dynatrace cloudwatch splunk loki kibana jaeger",
    "errors": "sentry rollbar bugsnag crashlytics honeybadger airbrake",
    "logging": "winston pino bunyan loguru structlog logrus Zap zerolog slog log4j logback",
    "paging": "pagerduty opsgenie victorops",
    "analytics": "mixpanel amplitude posthog Plausible matomo",
    "flags": "launchdarkly Unleash flagsmith statsig growthbook optimizely",
    "identity": "auth0 okta keycloak cognito Clerk entra",
    "payments": "stripe adyen braintree paypal paddle mollie chargebee",
    "mail": "sendgrid mailgun postmark ses Resend mailchimp brevo klaviyo",
    "sms": "twilio vonage messagebird",
    "content": "contentful Sanity strapi wordpress storyblok",
    "tracker": "jira Linear trello asana youtrack Shortcut clickup",
    "wiki": "confluence Notion",
    "chat": "slack discord Teams mattermost zulip",
    "support": "zendesk intercom freshdesk",
    "design": "figma Sketch penpot",
    "updates": "dependabot renovate",
    "editor": "vim neovim emacs vscode intellij pycharm zed Cursor helix Sublime",
    "shell": "bash zsh Fish powershell nushell",
    "api style": "REST graphql grpc SOAP trpc",
    "format": "json yaml toml xml csv parquet avro protobuf",
    "image": "png jpeg webp avif svg",
    "compression": "gzip zstd brotli snappy lz4",
    "hashing": "bcrypt argon2 argon2id scrypt pbkdf2 md5 sha1 sha256",
    "licence": "mit gpl agpl bsd mpl",
    "casing": "camelcase snake_case pascalcase kebab-case",
    "weekday": "monday tuesday wednesday thursday friday saturday sunday",
}
_ALIASES = {
    "postgresql": "postgres", "mongo": "mongodb", "k8s": "kubernetes", "golang": "go", "nodejs": "node",
    "node.js": "node", "nextjs": "next.js", "swiftpm": "spm", "chromadb": "chroma", "moment.js": "moment",
    "day.js": "dayjs", "argocd": "argo", "fly.io": "fly",
}  # fmt: skip
_NAMES = {stem(name.lower()): (job, name.islower()) for job, names in _JOBS.items() for name in names.split()}


def usual_name(name: str) -> str:
    return _ALIASES.get(name, name)


def job_of(name: str, *, marked: bool) -> str | None:
    """What the thing with this lower-case name does. `marked`: it was written as a name or as code."""
    job, unmistakable = _NAMES.get(stem(name), (None, False))
    return job if unmistakable or marked else None
