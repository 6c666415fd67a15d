int up();
