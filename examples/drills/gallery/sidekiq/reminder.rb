require "net/smtp"
require "sidekiq"

class Reminder
  include Sidekiq::Worker

  def perform(name)
    Net::SMTP.start(ENV.fetch("SMTP_HOST"), 587) do |smtp|
      smtp.send_message("Subject: Your basket\n\nIt is waiting.", "shop@example.com", "#{name}@example.com")
    end
  end
end
