"""What proposes an actor's next call. A provider only proposes: the loop validates and acts."""
