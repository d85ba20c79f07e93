broker_transport_options = {"confirm_publish": True}
