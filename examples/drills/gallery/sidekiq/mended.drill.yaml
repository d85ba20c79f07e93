version: 1
cronjob: {manifest: cronjob.yaml}
images:
  registry.example.com/shop/app: {debian: {packages: [ruby-sidekiq, ruby-mail], sources: [reminder.rb]}}
servers: {redis: redis, mail: smtp}
workers:
  sidekiq: {run: exec sidekiq -r ./reminder.rb}
guarantee: {mail: at-least-once}
