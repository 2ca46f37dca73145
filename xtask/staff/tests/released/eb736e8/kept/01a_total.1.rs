// my first try
