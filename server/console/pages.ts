import { Router } from "express";

export function consolePages(): Router {
  return Router();
}
