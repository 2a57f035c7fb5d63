"""What is recorded of crawls: pages, requests, hosts and downloads."""
