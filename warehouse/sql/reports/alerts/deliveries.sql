SELECT alert, target FROM deliveries;
