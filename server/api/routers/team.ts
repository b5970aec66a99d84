export const teamRouters = {};
