"""From a fetched page to rows and links. Nothing here knows the network, the store or Qt."""
