SELECT host FROM private_hosts;
