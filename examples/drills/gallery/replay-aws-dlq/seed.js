const queue = require("sqs-producer").create({
  queueUrl: "https://sqs.eu-west-1.amazonaws.com/123456789012/orders-dead",
});
queue.send(["order-1", "order-2"], (error) => {
  if (error) throw error;
});
